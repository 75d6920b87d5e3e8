"""From tables to deals, and to what is known of companies and investors."""

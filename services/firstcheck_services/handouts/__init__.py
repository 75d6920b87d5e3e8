"""One printable page for each startup of a cohort."""

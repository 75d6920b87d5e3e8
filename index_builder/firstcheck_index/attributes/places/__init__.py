"""Where a startup is. A place's text runs from narrow to wide: "Austin, Texas, United States"."""

"""What a project is: a validated description, with the files that it names."""

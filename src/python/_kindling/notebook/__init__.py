"""What makes Python a language of cells: their one namespace, what each does to it, and their magics."""

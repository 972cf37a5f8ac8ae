"""SBML Levels 2 and 3. Only document.py needs libsbml, so a pickled model travels without it."""

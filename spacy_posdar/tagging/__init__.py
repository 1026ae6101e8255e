"""From files and archives to tagged dialogues. Importing it loads neither spaCy nor torch."""

"""Sheets for labelling real talk by assets/talk/GUIDE.md. assets/talk/README.md says how they are used."""

"""The models of spacy-posdar that learnt from Switchboard: a folder each."""

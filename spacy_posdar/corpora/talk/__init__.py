"""The talk corpus: open sources, labels that point into them, and made-up dialogues."""

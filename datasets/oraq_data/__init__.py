"""What a dataset is: records, cards, readers, scorers and the stored formats. No torch here."""

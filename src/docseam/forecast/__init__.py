"""What OCR errors cost a classifier, after Brodin's "OCR - Classification Interaction Mathematical Model"."""

"""One small interface, with PP-OCR, docTR and Tesseract behind it."""

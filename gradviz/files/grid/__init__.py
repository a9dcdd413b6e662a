"""Tables as people save them: rows of text cells, from text or a workbook, read into numbers and labels."""

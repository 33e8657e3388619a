; Its cells are parsed in the language of its kernel: see embedded.py.
; inherits: python

; Its scripts are parsed as TypeScript: see embedded.py.
; inherits: typescript

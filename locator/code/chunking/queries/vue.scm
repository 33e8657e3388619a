; Its scripts are parsed as TypeScript: see embedded.py.
; inherits: typescript

; == References ==
; markup: (?s)<(?:script|style)\b.*?</(?:script|style)>|<!--.*?-->|\{\{(.*?)\}\}|\s(?:[:@]|v-)[\w:.-]*="([^"]*)"|<([A-Z]\w*)

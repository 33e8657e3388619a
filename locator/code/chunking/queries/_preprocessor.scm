; A conditional may cut through a declaration, which no grammar can follow. So the directives are hidden and
; all branches are read in turn, except a short alternative that stops in mid-statement.
; blank: \n[ \t]*#[ \t]*el(?:se|if|seif)\b(?:.*\\\n){0,20}.*\n(?:[ \t]*[^#\s].*\n){0,8}[ \t]*[^#\s].*[{(),&|](?=\n[ \t]*#[ \t]*(?:el|endif))
; blank: \n[ \t]*#[ \t]*(?:if|ifn?def|elif|elseif|else|endif|region|endregion|pragma|nullable)\b(?:.*\\\n)*(?:(?!/\*).)*

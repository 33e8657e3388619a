; The grammar has no procedures. One ends at its closing $$, at an END in the margin, or before the next CREATE.
; functions: (?is)^create\s+(?:or\s+\w+\s+)?(?:definer\S+\s+)?proc(?:edure)?\s+(?:[\w"`\[\]]+\.)*["`\[]?(?P<name>[\w\x80-\xff]+).*?(?:\$\w*\$[\w ]*;|\nend\b(?![; ]*\s*\$\w*\$[\w ]*;)[^\n]*|\S(?=\s*\Z|\s*\n(?:create|go)\b))

(comment) @comment
(marginalia) @comment

(create_table (keyword_table) (object_reference name: (_) @name)) @class
(create_view (object_reference name: (_) @name)) @class
(create_materialized_view (object_reference name: (_) @name)) @class
(create_type (object_reference name: (_) @name)) @type
(create_function (keyword_function) . (object_reference name: (_) @name)) @function
(create_trigger (keyword_trigger) . (object_reference name: (_) @name)) @function
(create_index column: (_) @name) @constant
(create_sequence (object_reference name: (_) @name)) @constant

; == References ==
; shared-by: project
; traits: loose-arity

(object_reference name: (_) @use.words)
(field (object_reference) @label)

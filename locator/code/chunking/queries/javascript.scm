; inherits: _ecma

(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @method

; == References ==
; traits: loose-arity

(class_heritage) @base
(formal_parameters [(identifier) @local (assignment_pattern left: (identifier) @local)])
(field_definition property: (_) @field value: (_)? @value)

(comment) @comment
(description) @doc

(object_type_definition (name) @name) @class
(input_object_type_definition (name) @name) @class
(interface_type_definition (name) @name) @type
(enum_type_definition (name) @name) @type
(union_type_definition (name) @name) @type
(scalar_type_definition (name) @name) @type
(object_type_extension (name) @name) @extension
(interface_type_extension (name) @name) @extension
(directive_definition (name) @name) @function
(operation_definition (name) @name) @function
(fragment_definition (fragment_name) @name) @function

; The fields that are operations: those with arguments, and all of the root types'.
(field_definition (name) @name (arguments_definition)) @prototype
(_ (name) @_type (fields_definition (field_definition (name) @name) @prototype)
  (#any-of? @_type "Query" "Mutation" "Subscription"))

; == References ==
; shared-by: project
; traits: loose-arity

(named_type (name) @use.type)
(fragment_spread (fragment_name) @use.call)
(directive (name) @use)
(field (name) @member)
(implements_interfaces) @base

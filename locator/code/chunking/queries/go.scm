(comment) @comment

(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(method_elem name: (_) @name) @prototype
(type_spec name: (_) @name type: (struct_type)) @class
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(const_spec name: (identifier) @name (#not-eq? @name "_")) @constant
(var_spec name: (identifier) @name (#not-eq? @name "_")) @constant

; == References ==
; shared-by: folder
; traits: structural-types
; manifest: go.mod ^module\s+"?([^\s"]+)
; untyped: any

[(identifier) (package_identifier)] @use
(type_identifier) @use.type
(selector_expression field: (_) @member)
(qualified_type name: (_) @member)
(keyed_element . (literal_element (identifier) @label))
(composite_literal type: (map_type) body: (_ (keyed_element . (literal_element (identifier) @use.words))))
(field_declaration !name type: (_) @base)
(interface_type (type_elem) @base)
(package_clause (_) @package @label)

[(func_literal) (function_type)] @block
(function_declaration name: (_) @local result: (_) @annotation)
(method_declaration name: (_) @local result: (_) @annotation)
(method_elem name: (_) @local result: (_) @annotation)
(parameter_declaration name: (_) @local type: (_) @annotation)
(variadic_parameter_declaration name: (_) @local)
(type_parameter_declaration name: (_) @local type: (_) @annotation)
(field_declaration name: (_) @field type: (_) @annotation)
(type_alias name: (_) @local type: (_) @annotation)
(var_spec name: (identifier) @local type: (_) @annotation)
(var_spec name: (identifier) @local !type value: (_) @value)
(short_var_declaration left: (_ (identifier) @local) right: (_) @value)
(range_clause left: (_ . (identifier) @local))
(range_clause left: (_ (_) . (identifier) @local) right: (_) @items)
(type_switch_statement alias: (_ (identifier) @local))

(import_spec !name path: (_) @alias @source)
(import_spec name: (package_identifier) @alias path: (_) @source)
(import_spec name: (dot) @wildcard path: (_) @source)

(comment) @comment

(message (message_name) @name) @class
(enum (enum_name) @name) @type
(service (service_name) @name) @type
(rpc (rpc_name) @name) @method

; == References ==
; shared-by: project
; traits: implicit-self

(message_or_enum_type (identifier) @use.type)
(message_or_enum_type (identifier) . (identifier) @member)
(package (full_ident) @package)

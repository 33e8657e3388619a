(comment) @comment

(message (message_name) @name) @class
(enum (enum_name) @name) @type
(service (service_name) @name) @type
(rpc (rpc_name) @name) @method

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

<?php

class Base {}
class Derived extends Base {}

foreach (['get_class_methods', 'get_parent_class'] as $function) {
    foreach ([1, 1.5, null, true, [], 'Missing', 'Derived', new Derived()] as $argument) {
        try {
            var_dump($function($argument));
        } catch (TypeError $error) {
            echo $error->getMessage(), "\n";
        }
    }
}
register_shutdown_function('func_get_args');

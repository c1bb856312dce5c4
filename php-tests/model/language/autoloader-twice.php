<?php

$loader = function (string $class): void {
    throw new Exception(print_r(null, true));
};
spl_autoload_register($loader);
spl_autoload_register($loader);
try {
    class_exists('Missing');
} catch (Exception $error) {
    echo count($error->getTrace());
}

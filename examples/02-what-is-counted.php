<?php

// These live in the zval and have no count.
$null = null;
$bool = true;
$int = 7;
$float = 1.5;

// These outlive the script's variables, so nobody counts their holders.
$interned = 'a literal';
$immutable = [];

// These are counted.
$string = str_repeat('x', 3);
$array = [$int, $float];
$object = new stdClass();
$resource = fopen('php://memory', 'r');
$reference = &$int;

debug_zval_dump($float, $interned, $immutable, $string, $array);

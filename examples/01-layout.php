<?php

// A variable is a zval of 16 bytes: a value, a type, type flags and a spare word.
// A number fits inside it. A string does not, so the zval points at it.
$number = 42;
$text = str_repeat('ab', 3);

// The count lives in the string, not in the zvals, so both variables see the same one.
$same = $text;
var_dump($number, $text, $same);

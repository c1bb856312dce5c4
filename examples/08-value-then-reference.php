<?php

$a = str_repeat('x', 3);
$b = $a;

// PHP 5 copies the string here. PHP 8 wraps $b's zval and goes on sharing.
$c = &$b;

$c .= '!';
echo $a, ' ', $b, ' ', $c, "\n";

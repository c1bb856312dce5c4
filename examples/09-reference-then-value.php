<?php

$a = str_repeat('x', 3);
$b = &$a;

// PHP 5 copies the string here. PHP 8 shares the string inside the reference.
$c = $a;

$b .= '!';
echo $a, ' ', $b, ' ', $c, "\n";

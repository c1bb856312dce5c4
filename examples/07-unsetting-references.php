<?php

// Three names for one variable.
$a = 1;
$b = &$a;
$c = &$a;
$b = 42;

// With one name left, PHP 5 clears is_ref. PHP 8 keeps the reference, with a count of 1.
unset($c);
unset($b);
echo $a, "\n";

--TEST--
Lesson 17: an integer that overflows becomes a float
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/17-overflow.php';

echo inspect(PHP_INT_MAX)->type, ' ', inspect($sum)->type, ' ', inspect($max)->type, ' ', inspect($infinite)->type, "\n";
?>
--EXPECT--
float(9.223372036854776E+18)
float(9.223372036854776E+18)
bool(true)
float(INF)
bool(true)
bool(true)
int float float float

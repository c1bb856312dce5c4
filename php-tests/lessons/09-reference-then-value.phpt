--TEST--
Lesson 9: assigning from a reference copies nothing
--FILE--
<?php
use function ZvalScope\{inspect, shares};

$a = str_repeat('x', 3);
$b = &$a;
$c = $a;
var_dump(shares($a, $c), inspect($c)->refcount, inspect($c)->isReference, inspect($a)->reference->refcount);
$b .= '!';
var_dump(shares($a, $c), shares($a, $b));
?>
--EXPECT--
bool(true)
int(2)
bool(false)
int(2)
bool(false)
bool(true)

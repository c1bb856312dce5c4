--TEST--
Lesson 8: taking a reference to a shared value copies nothing
--FILE--
<?php
use function ZvalScope\{inspect, shares};

$a = str_repeat('x', 3);
$b = $a;
$c = &$b;
var_dump(shares($a, $c), inspect($a)->refcount, inspect($a)->isReference, inspect($b)->reference->refcount);
$c .= '!';
var_dump(shares($a, $c), shares($b, $c));
?>
--EXPECT--
bool(true)
int(2)
bool(false)
int(2)
bool(false)
bool(true)

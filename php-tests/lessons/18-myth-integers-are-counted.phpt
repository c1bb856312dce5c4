--TEST--
Lesson 18: integers have no count
--FILE--
<?php
use function ZvalScope\{inspect, refcount};

require __DIR__ . '/../../examples/18-myth-integers-are-counted.php';

var_dump(refcount($a), inspect($c)->isRefcounted, inspect($c)->address, inspect($c)->bytes);
?>
--EXPECT--
int(42)
int(43)
int(42)
NULL
bool(false)
NULL
int(0)

--TEST--
Lesson 4: assignment shares
--FILE--
<?php
use function ZvalScope\{inspect, shares};

require __DIR__ . '/../../examples/04-assignment-shares.php';

var_dump(shares($a, $b), inspect($a)->refcount, inspect($a)->isReference);
?>
--EXPECT--
sharing cost 0 bytes
bool(true)
int(2)
bool(false)

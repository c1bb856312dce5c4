--TEST--
Lesson 14: debug_zval_dump counts its own argument, and inspect does not
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/14-the-observer.php';

var_dump(inspect($a)->refcount, inspect($a)->isReference);
?>
--EXPECT--
string(5) "hello" refcount(2)
string(5) "hello" refcount(2)
int(1)
bool(true)

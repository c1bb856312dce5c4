--TEST--
Lesson 7: the wrapper outlives the other names
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/07-unsetting-references.php';

var_dump(inspect($a)->isReference, inspect($a)->reference->refcount);
?>
--EXPECT--
42
bool(true)
int(1)

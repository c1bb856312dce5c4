--TEST--
Lesson 13: the loop variable stays bound to the last element
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/13-leftover-loop-variable.php';

var_dump(inspect($v)->reference->address === inspect($a[2])->reference->address);
echo inspect($a[0])->reference->refcount, inspect($a[1])->reference->refcount, inspect($a[2])->reference->refcount, "\n";
?>
--EXPECT--
144
bool(true)
112

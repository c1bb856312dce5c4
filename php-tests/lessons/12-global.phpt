--TEST--
Lesson 12: global binds a local by reference
--FILE--
<?php
use function ZvalScope\{inspect};

function change(): void
{
    global $name;
    echo 'bound: ', inspect($name)->reference->refcount, "\n";
    unset($name);
    $name = 'local';
    echo 'after unset: ', json_encode(inspect($name)->isReference), "\n";
    global $name;
    echo "$name, bound again: ", inspect($name)->reference->refcount, "\n";
}

$name = 'original';
var_dump(inspect($name)->isReference);
change();
echo 'returned: ', inspect($name)->reference->refcount, "\n";
?>
--EXPECT--
bool(false)
bound: 2
after unset: false
original, bound again: 2
returned: 1

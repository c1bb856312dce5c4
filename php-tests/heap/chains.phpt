--TEST--
holders() gives the shortest chains first, and back-pointers never hide a real holder
--FILE--
<?php
use function ZvalScope\holders;

function show(array $chains): void
{
    echo implode(' | ', array_map(fn ($chain) => $chain . ($chain->isBackPointer ? ' (back)' : ''), $chains)) ?: 'none', "\n";
}

$parent = new stdClass();
for ($i = 0; $i < 1000; $i++) {
    $parent->children[] = (object) ['parent' => $parent];
}
$deep = [[[[[[$parent]]]]]];
show(holders($parent, 3));
show(holders($parent, 0));
show(call_user_func('ZvalScope\holders', $deep));
show(holders(42));
show(holders('interned'));
show(holders(new stdClass()));
show(holders([$parent]));
try {
    holders($parent, -1);
} catch (ValueError $error) {
    echo $error->getMessage(), "\n";
}
--EXPECT--
$parent | $parent->children[0]->parent (back) | $deep[0][0][0][0][0][0]
none
$deep
none
none
none
none
ZvalScope\holders(): Argument #2 ($limit) must be greater than or equal to 0

<?php

// The parameter shares the caller's array until the write, which copies it.
function byValue(array $list)
{
    $list[] = 'by value';
}

// The parameter and the caller's variable hold one reference, so the write copies nothing.
function byReference(array &$list)
{
    $list[] = 'by reference';
}

$first = 'start';
$a = [$first];

byValue($a);
echo count($a), "\n";

byReference($a);
echo count($a), "\n";

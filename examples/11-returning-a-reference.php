<?php

function &find($key, array &$tree)
{
    return $tree[$key];
}

// An expression has no slot to bind to, so PHP gives a notice and returns its value.
function &twice($number)
{
    return $number * 2;
}

$tree = [];
$tree['left'] = 1;
$tree['right'] = 2;

// With & on both sides, $node is another name for the element.
$node = &find('left', $tree);
$node = 10;
echo $tree['left'], "\n";

$result = &twice(21);
echo $result, "\n";

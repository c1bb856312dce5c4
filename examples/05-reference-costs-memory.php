<?php

function byValue(string $text): int
{
    return memory_get_usage();
}

function byReference(string &$text): int
{
    return memory_get_usage();
}

// & is not a cheaper way to share: it allocates a zend_reference.
$a = str_repeat('hello', 1);
$before = memory_get_usage();
$b = &$a;
$bound = memory_get_usage() - $before;

// An argument that is only read is never copied, so passing it by reference saves nothing.
$large = str_repeat('hello', 1000);
$before = memory_get_usage();
$passed = byValue($large) - $before;
$referenced = byReference($large) - $before;

printf("& cost %d bytes\n", $bound);
printf("passing cost %d bytes by value and %d by reference\n", $passed, $referenced);

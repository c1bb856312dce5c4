<?php

// A write to a shared string or array copies it.
$string = str_repeat('x', 3);
$otherString = $string;
$otherString .= '!';

$array = range(1, 3);
$otherArray = $array;
$otherArray[] = 4;

// An object is a handle: a write copies nothing, and every holder sees it.
$object = new stdClass();
$otherObject = $object;
$otherObject->seen = true;

// Only arrays and objects can be part of a cycle, so only they become possible roots.
$otherString = $string;
unset($otherString);
printf("roots after a string lost a holder: %d\n", gc_status()['roots']);
unset($otherObject);
printf("roots after an object lost a holder: %d\n", gc_status()['roots']);

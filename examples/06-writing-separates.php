<?php

// Giving $b another string costs that string, and leaves $a alone.
$a = str_repeat('hello', 1);
$b = $a;
$before = memory_get_usage();
$b = str_repeat('hello2', 1);
$cost = memory_get_usage() - $before;

// Changing a shared value copies it first.
$b = $a;
$b .= '!';

$list = range(1, 1000);
$longer = $list;
$longer[] = 1001;

$merged = $list;
$merged += ['last' => 0];

printf("the new string cost %d bytes\n", $cost);
printf("%s %s %d %d %d\n", $a, $b, count($list), count($longer), count($merged));

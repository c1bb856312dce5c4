--TEST--
A forked child sees its own heap
--EXTENSIONS--
pcntl
--FILE--
<?php
$held = new stdClass();
$before = ZvalScope\snapshot();
if (pcntl_fork() === 0) {
    $child = [$held];
    echo implode(' | ', ZvalScope\holders($held)), "\n", ZvalScope\snapshot()->since($before)->groups[0], "\n";
    exit;
}
pcntl_wait($status);
echo implode(' | ', ZvalScope\holders($held)), "\n";
--EXPECT--
$held | $child[0]
$child  (1 more array)
$held

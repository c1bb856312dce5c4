--TEST--
A finished generator holds its closure, and a cycle through it is garbage
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip older PHPs release the closure'); ?>
--FILE--
<?php
$job = new stdClass();
$steps = $job->steps = (function () use ($job) { yield; })();
foreach ($steps as $step);
$weak = WeakReference::create($job);
unset($job);
echo implode("\n", ZvalScope\holders($weak->get())), "\n";
unset($steps);
var_dump(count(ZvalScope\snapshot()->cycles()));
gc_collect_cycles();
var_dump($weak->get());
?>
--EXPECT--
$steps{closure}{closure at finished-generator.php:3 captures $job}
int(1)
NULL

--TEST--
A list a million deep, with the heap at 99% of memory_limit
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs memory_limit');
--INI--
memory_limit=256M
--FILE--
<?php
$chain = (require __DIR__ . '/../../benches/workloads/chain.php')(1_000_000);
for ($last = $chain->head; $last->next !== null; $last = $last->next);
$ballast = str_repeat('x', (256 << 20) - memory_get_usage(true) - 4096);
ini_set('memory_limit', (string) memory_get_usage(true));
$filler = new SplFixedArray(10_000);
for ($i = 0; memory_get_usage() < 0.99 * memory_get_usage(true); $i++) {
    $filler[$i] = str_repeat('x', 2000);
}

$snapshot = ZvalScope\snapshot();
var_dump($snapshot->bytes / memory_get_usage() > 0.99);
echo $snapshot->largest(2)[1]->name, "\n", ZvalScope\holders($last)[1], "\n";
unset($last);
$retained = $snapshot->instancesOf(Workload\Chain\Chain::class)[0]->retainedBytes;
$before = memory_get_usage();
unset($chain);
var_dump(abs($retained - ($before - memory_get_usage())) < 1000);
--EXPECTF--
bool(true)
Workload\Chain\Chain
$chain->head->next->next%s{… 999972 more steps}->next%s
bool(true)

--TEST--
The other holder is found beside a large heap, and bytes are what the copy allocates
--INI--
zvalscope.trace_copies=1
memory_limit=512M
--FILE--
<?php
final class Registry { public array $byName = []; }

$crowd = array_map(fn (int $id) => [$id], range(1, 1_000_000));
$registry = new Registry();
$registry->byName['deep'] = [[$list = range(1, 5000)]];

ZvalScope\start_copy_trace();
$before = memory_get_usage();
$list[0] = 0;
$grown = memory_get_usage() - $before;
[$site] = ZvalScope\stop_copy_trace()->sites;
var_dump($site->sharedWith, $site->bytes === $grown || getenv('USE_ZEND_ALLOC') === '0');
--EXPECT--
string(30) "Registry->byName['deep'][0][0]"
bool(true)

<?php
$snapshot = ZvalScope\snapshot();
foreach ($snapshot->instancesOf('Payload') as $index => $node) {
    if ($index < 3) {
        echo "refcount $node->refcount", $node->isGarbage ? ', garbage' : '', ': ', implode(' | ', $node->holders()), "\n";
    }
}
foreach ($snapshot->cycles() as $cycle) {
    echo implode(', ', array_column($cycle->members, 'name')), ': ', preg_replace('/, [\d,.]+ \w+:/', ':', $cycle);
}
if (gc_status()['runs'] > 0) {
    echo strstr((string) $snapshot, 'Garbage');
}
foreach ((new ReflectionClass('Payload'))->getStaticProperties() as $name => $value) {
    echo "Payload::\$$name is $value\n";
}
$before = memory_get_usage();
gc_collect_cycles();
$freed = $before - memory_get_usage();
if ($freed !== $snapshot->garbageBytes) {
    echo "The collector freed $freed bytes, not $snapshot->garbageBytes.\n";
}

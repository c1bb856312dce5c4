<?php

$node = new class {
    public ?object $next = null;

    public function __destruct()
    {
        echo "destroyed\n";
    }
};
$node->next = $node;

// The object holds itself, so its count stops at 1. Counting alone will never free it.
unset($node);
echo "no variable holds it\n";

// The collector does.
gc_collect_cycles();
printf("collected: %d\n", gc_status()['collected']);

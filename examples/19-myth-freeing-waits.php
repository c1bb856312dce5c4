<?php

// A count of 0 frees the value at once. The collector has no part in it.
$file = new class {
    public function __destruct()
    {
        echo "destroyed\n";
    }
};
$alias = $file;

unset($alias);
echo "one holder left\n";

unset($file);
printf("collector runs: %d\n", gc_status()['runs']);

<?php
require __DIR__ . '/../verify/command.inc';

/** Prints a dot for each program that agrees. Under valgrind, run-tests.php ends a test that stays silent for long. */
function verify_each(string $folder): void
{
    foreach (glob(__DIR__ . "/$folder/*.php") as $program) {
        [$output, $errors, $status] = capture(['verify', $program]);
        $agrees = $status === 0 && $errors === '' && str_ends_with($output, "\n1 agree, 0 diverge, 0 unsupported\n");
        echo $agrees ? '.' : "$output{$errors}status $status\n";
    }
}

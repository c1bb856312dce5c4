<?php

/** One php-fpm worker with opcache and the extension, on a socket in a folder of its own. */
final class Fpm
{
    public readonly string $folder;
    private $process;

    /** The php-fpm that was built with this PHP. */
    public static function binary(): ?string
    {
        $folder = dirname(PHP_BINARY, 2) . '/sbin';
        $names = ["$folder/php-fpm" . PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION, "$folder/php-fpm"];
        return array_values(array_filter($names, 'is_executable'))[0] ?? null;
    }

    public function __construct()
    {
        mkdir($this->folder = sys_get_temp_dir() . '/zvalscope-fpm-' . bin2hex(random_bytes(6)), 0700);
        file_put_contents("$this->folder/fpm.conf", <<<CONF
            error_log = $this->folder/log
            log_level = warning
            [test]
            listen = $this->folder/socket
            security.limit_extensions = .inc
            pm = static
            pm.max_children = 1
            env[FOLDER] = $this->folder
            CONF);
        $settings = [
            'extension=' . dirname(__DIR__, 2) . '/modules/zvalscope.so',
            ...is_file(ini_get('extension_dir') . '/opcache.so') ? ['zend_extension=opcache'] : [],
            'opcache.file_update_protection=0',
            'zvalscope.trace_copies=1',
            "zvalscope.oom_snapshot_dir=$this->folder",
            'html_errors=0',
        ];
        $options = array_merge(...array_map(fn ($setting) => ['-d', $setting], $settings));
        $command = [self::binary(), '-n', '-F', '--allow-to-run-as-root', '-y', "$this->folder/fpm.conf", ...$options];
        $this->process = proc_open($command, [], $pipes);
        for ($waited = 0; $waited < 2000 && !file_exists("$this->folder/socket"); $waited++) {
            usleep(10_000);
        }
    }

    /** Returns the body of the response. */
    public function get(string $script, string $query = ''): string
    {
        $record = fn (int $type, string $content) => pack('CCnnCx', 1, $type, 1, strlen($content), 0) . $content;
        $parameters = '';
        foreach (['SCRIPT_FILENAME' => $script, 'REQUEST_METHOD' => 'GET', 'QUERY_STRING' => $query] as $name => $value) {
            $parameters .= pack('NN', strlen($name) | 1 << 31, strlen($value) | 1 << 31) . $name . $value;
        }
        [$begin, $params, $stdin, $stdout] = [1, 4, 5, 6];
        $socket = stream_socket_client("unix://$this->folder/socket");
        fwrite($socket, $record($begin, pack('nx6', 1)) . $record($params, $parameters) . $record($params, '') . $record($stdin, ''));

        $response = '';
        for ($reply = stream_get_contents($socket); $reply !== ''; $reply = substr($reply, 8 + $length + $padding)) {
            ['type' => $type, 'length' => $length, 'padding' => $padding] = unpack('x/Ctype/x2/nlength/Cpadding', $reply);
            $response .= $type === $stdout ? substr($reply, 8, $length) : '';
        }
        return explode("\r\n\r\n", $response, 2)[1] ?? 'no response';
    }

    public function __destruct()
    {
        proc_terminate($this->process);
        proc_close($this->process);
        array_map('unlink', glob("$this->folder/*"));
        rmdir($this->folder);
    }
}

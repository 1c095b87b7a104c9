check_certificates() {
  local file end days
  has openssl || { unseen 'certificates (openssl is not installed)'; return; }
  {
    # The links in the system's store, and its bundles, are other people's authorities.
    timeout 10 find /etc /usr/local/etc /opt /srv -xdev -maxdepth 5 \( -name archive -o -name ca-trust -o -name 'ca-certificates*' \
      -o -name 'ca-bundle*' -o -name node_modules -o -path '/etc/ssl/certs/*' -type l \) -prune \
      -o \( -name '*.pem' -o -name '*.crt' -o -name '*.cer' -o -name '*.cert' \) ! -name chain.pem -xtype f -size -64k -print
    grep -RhE '^\s*(ssl_certificate|SSLCertificateFile)\s' /etc/nginx /etc/apache2 /etc/httpd | grep -oE '/[^";]+'
  } | awk '!seen[$0]++' | {
    local checked=0
    while IFS= read -r file; do
      ((++checked > 100)) && { unseen 'certificates past the first 100'; break; }
      end=$(openssl x509 -noout -enddate -in "$file") || continue
      end=$(date -ud "${end#*=}" +%s)
      days=$(((end - $(date +%s) + 43200) / 86400))
      if ((end < $(date +%s))); then
        finding "$((days < -60 ? 3 : 1))" "The certificate $file ended on $(date -ud "@$end" +%F)." "$(call CertificateExpiry path "$file")"
      elif ((days <= 21)); then
        finding "$((days <= 7 ? 1 : 2))" "The certificate $file ends on $(date -ud "@$end" +%F), in $days days." "$(call CertificateExpiry path "$file")"
      fi
    done | sort -s -k1,1n | awk '$1 == 4 || ++shown <= 4; END { if (shown > 4) print "2\t" shown - 4 " more certificates end soon or have ended.\tCertificateExpiry {\"path\":\"/etc\"}" }'
  }
  [[ -r /etc/shadow ]] || unseen "files and certificates that are closed to the user $(id -un)"
}

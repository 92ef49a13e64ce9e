# A scheduled job for a shell runner on a login node. The history must outlive the job's folder, and nodes must see it.
launchmatrix:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: launchmatrix
  timeout: 12h  # with the time in the queue
  before_script:
    - module load launchmatrix
  script:
    - status=0 before=$(readlink ~/launchmatrix-nights/latest || true)
    - launchmatrix submit nightly.yaml --partition gpu --runs ~/launchmatrix-nights --baseline history --wait || status=$?
    # A job that never started leaves no run, and last night's must not stand in for it.
    - test "$(readlink ~/launchmatrix-nights/latest)" != "$before"
    - launchmatrix report ~/launchmatrix-nights --format junit > launchmatrix.xml
    - launchmatrix report ~/launchmatrix-nights --format html > launchmatrix.html
    - exit $status
  artifacts:
    when: always
    paths: [launchmatrix.html]
    reports:
      junit: launchmatrix.xml
